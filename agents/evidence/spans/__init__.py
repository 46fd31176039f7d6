"""Whether a relation starts and ends when the graph says, and when else it might."""
