"""Every use of LangGraph's private or beta parts. A test fails clearly when they change."""
