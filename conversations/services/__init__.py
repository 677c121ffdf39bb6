"""Every write. Views, the API, the admin, tasks and commands all call these."""
