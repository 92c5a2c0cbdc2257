"""The processes that predict, and the queue that the front process feeds them from."""
