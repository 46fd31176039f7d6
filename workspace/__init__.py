"""`Session` for one video and `Workspace` for many: the only door to what lies behind."""
