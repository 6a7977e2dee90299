from harness.errors import make_unknown_name_error


def test_unknown_name_error_suggests_closest_match():
    error = make_unknown_name_error("dataset", "amazn", ["adult", "amazon"])
    assert "Did you mean 'amazon'?" in str(error)


def test_unknown_name_error_lists_all_names_without_close_match():
    error = make_unknown_name_error("dataset", "zzz", ["amazon", "adult"])
    assert "adult, amazon" in str(error)


def test_unknown_name_error_is_one_short_line_for_many_names():
    names = [f"feature\n{index}" for index in range(500)]
    message = str(make_unknown_name_error("column", "z" * 5000, names))
    assert "The nearest of the 500 names" in message
    assert len(message) < 200 and "\n" not in message


def test_error_message_escapes_control_characters():
    assert r"'a\x1b[2J'" in str(make_unknown_name_error("column", "a\x1b[2J", ["b"]))
