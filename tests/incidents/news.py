"""Reports of made-up incidents, for the tests of `incidents`."""

from tests.samples import SCRIPT

AMBUSH = [
    "LIMA -- Guerrillas of the Northern Liberation Front (NLF) attacked a police station in "
    "Huancayo "
    "yesterday, killing three policemen. The attack also wounded five civilians.",
    "Three policemen were killed on Thursday when the NLF attacked a police station in Huancayo.",
    "The death toll from Thursday's attack on a police station in Huancayo rose to four.",
    (
        "Rebels attacked a police station in Huancayo on 4 May and killed three officers, "
        "officials said."
    ),
    "The army is hunting the rebels who attacked the police station in Huancayo on Thursday.",
]
CORPUS = [
    *(
        {"id": f"a{n}", "text": text, "date": f"1989-05-0{5 + n // 2}"}
        for n, text in enumerate(AMBUSH)
    ),
    {"id": "b", "text": "A bomb destroyed a bank in Zürich on Monday.", "date": "1989-07-04"},
    {
        "id": "c",
        "text": "The army denied that rebels attacked the port of Callao.",
        "date": "1989-08-01",
    },
    {"id": "d", "text": "Police arrested Dana O’Brien in Cork last week.", "date": "1989-09-20"},
]
HOSTILE = {
    "id": f"=HYPERLINK(1){SCRIPT}",
    "text": f"Rebels attacked the port {SCRIPT} </template></script> in Lima today.",
    "date": "1990-01-02",
    "title": f"=1+1 \x1b[31m{SCRIPT}",
}
