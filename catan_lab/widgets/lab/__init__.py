"""The lab: Python holds the state and writes the screen, and the browser patches it in and reports clicks."""
