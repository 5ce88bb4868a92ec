"""The replay as the browser gets it: its frames, its script, and a page that works offline."""
