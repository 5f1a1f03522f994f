"""What the screens share: a tab's state, jobs, widgets, the sidebar and the server's guards."""
