; The block that the box tests read. Include it among the variables in page zero.

Boxes
FirstX          rmb   1
FirstY          rmb   1
FirstWidth      rmb   1
FirstHeight     rmb   1
SecondX         rmb   1
SecondY         rmb   1
SecondWidth     rmb   1
SecondHeight    rmb   1
