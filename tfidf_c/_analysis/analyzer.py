"""Where the pickles of 0.1 look for ``Analyzer``. The class is in ``analyzing``."""

from tfidf_c._analysis.saving import with_first_rules

Analyzer = with_first_rules
