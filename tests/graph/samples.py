from pathlib import Path

from support.running import PROGRAMS

MARKUP = Path(__file__).with_name("markup.ll")
MARKUP_NAMES = [
    "</script><script>document.title='run'</script>",
    "<img src=x onerror=document.title='run'>",
    '"]; a -> b [label=\\N &amp; $data ${x} <!--',
]


def program(name):
    return PROGRAMS / name / "stub/x86_64.ll"
