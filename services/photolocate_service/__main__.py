"""`python -m photolocate_service` is the `photolocate` command."""

from photolocate_service.cli.main import main

main()
