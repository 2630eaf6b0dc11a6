"""HTTP clients in Python: requests, httpx, aiohttp and test clients."""
