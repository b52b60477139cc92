from .cases import Check as Check
from .cases import ConformanceError as ConformanceError
from .cases import checks_for as checks_for
from .cases import parametrize_with_checks as parametrize_with_checks
