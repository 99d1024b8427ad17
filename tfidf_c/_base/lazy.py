"""A cached property that is safe beside threads and forks.

Before Python 3.12, that of ``functools`` holds one lock for a whole class while it computes, and a
process forked at that moment waits for it for ever. Since then, a race replaces a value that may
be in use. Here a race computes twice, and all get the value that was finished first.
"""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))
