"""The lab: each click changes the state in Python, and the open view then sets its widgets from that state."""
