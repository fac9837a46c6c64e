from tools.write_cellar import CELLAR, write


def test_the_tutorials_data_is_what_its_script_writes(tmp_path):
    write(tmp_path)
    written = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.*")]
    assert len(written) == 32
    assert all((tmp_path / path).read_bytes() == (CELLAR / path).read_bytes() for path in written)
