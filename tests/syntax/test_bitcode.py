import pytest

from irlens.limits import InputError
from irlens.program.files import is_bitcode, read_module, read_programs
from support.samples import parsed_by_llvm


def bitcode(name, triple="x86_64-linux-gnu"):
    return parsed_by_llvm(f'target triple = "{triple}" define void @{name}() {{ ret void }}').as_bitcode()


@pytest.mark.parametrize("triple", ["x86_64-linux-gnu", "arm64-apple-macos"])
def test_bitcode_is_read_as_text(tmp_path, triple):
    (tmp_path / "a.bc").write_bytes(bitcode("f", triple))
    module = read_module(tmp_path / "a.bc")
    assert module.find("@", "f").code.instructions[0].opcode == "ret"
    assert is_bitcode(module)


def test_a_folder_gives_its_bitcode_unless_the_text_is_there_too(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.bc").write_bytes(bitcode(name))
    (tmp_path / "a.ll").write_text("declare void @b()")
    read = {module.path: is_bitcode(module) for program in read_programs([tmp_path]) for module in program}
    assert read == {str(tmp_path / "a.ll"): False, str(tmp_path / "b.bc"): True}


def test_damaged_bitcode_is_an_input_error(tmp_path):
    (tmp_path / "a.bc").write_bytes(bitcode("f")[:200])
    with pytest.raises(InputError, match=r"a\.bc: LLVM cannot read this bitcode: \w"):
        read_module(tmp_path / "a.bc")
