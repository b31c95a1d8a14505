"""One view module per result type, listed in `views.VIEW_MODULES`. Each defines `render_result`."""
