"""Every read that a page or the API needs."""
