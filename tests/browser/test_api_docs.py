def test_the_apis_reference_works_from_local_files(page, live_server):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto("/api/v1/docs")
    page.get_by_text("/api/v1/check").click()
    page.get_by_text("Gate a text with this bot's rules").wait_for()
    assert all(address.startswith((live_server.url, "data:")) for address in addresses)
