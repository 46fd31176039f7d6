"""The LangGraph graph, its store, and Session: the one door to both."""
