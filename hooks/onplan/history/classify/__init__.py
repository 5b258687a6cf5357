"""The classifier: what kind of commit a change is, and which tasks it is for. Nothing else builds an `Identity`."""
