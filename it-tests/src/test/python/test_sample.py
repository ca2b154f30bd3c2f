import hangs


def test_cache():
    hangs.twice()
