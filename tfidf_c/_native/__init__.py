"""The only code that touches ``ffi`` and ``lib``: marshalling, ownership and statuses."""
