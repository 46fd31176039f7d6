"""The graph as the LangGraph server runs it."""
