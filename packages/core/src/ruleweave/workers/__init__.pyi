from .teams import Team as Team
from .teams import joined as joined
from .teams import team as team
