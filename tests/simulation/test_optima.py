from benchmarks.optima import differences, scenarios


def test_a_sample_of_routes_equals_the_published_optima(data):
    found = {pair[0].name: max(differences(*pair, every=200)) for pair in scenarios(data)}
    assert found
    assert {name: difference for name, difference in found.items() if difference > 0.01} == {}
