from tests.cli.conftest import cli, in_home  # noqa: F401
from tests.gui.conftest import user  # noqa: F401
