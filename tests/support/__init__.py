"""Set-up code that tests share. Nothing here is a test."""
