"""What Adjoin accepts and refuses of MPI. The programs beside this file run the derivatives."""

import os

from support import FolderTest

INCLUDES = [f"-I{folder}" for folder in os.environ["MPI_INCLUDE_DIRS"].split(":")]
SOURCE = """\
#include <adjoin/adjoin.h>
#include <mpi.h>
{before}
void f(double* x, double* fixed, int* k, MPI_Comm comm) {{
  {body}
}}
{annotation}
"""
REVERSE = """\
ADJOIN_REVERSE(f, x)
void f_reverse(double* x, double* d_x, double* fixed, int* k, MPI_Comm comm);"""
JACOBIAN = """\
ADJOIN_JACOBIAN(f, x[2], x[2])
void f_jacobian(double* x, double* fixed, int* k, MPI_Comm comm, double* jacobian);"""


class Refusals(FolderTest):
    def differentiate(
        self, body: str, before: str = "", annotation: str = REVERSE, status: int = 0
    ) -> str:
        """Returns the output, or else the messages. The body is on line 5."""
        self.write("in.cpp", SOURCE.format(before=before, body=body, annotation=annotation))
        printed = self.adjoin("in.cpp", "-o", "out", "--verify", "--", *INCLUDES, status=status)
        return printed if status else self.read("out")

    def refuse(self, body: str, message: str, before: str = "", annotation: str = REVERSE) -> None:
        with self.subTest(body):
            printed = self.differentiate(body, before, annotation, status=1)
            self.assertRegex(printed, rf"in\.cpp:5:\d+: error: .*{message}")

    def test_wildcard_in_a_checkpointed_loop(self) -> None:
        receive = "MPI_Recv(&y, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);"
        loop = f"ADJOIN_CHECKPOINT(2) for (int i = 0; i < 9; ++i) {{ {receive} z *= y; }}"
        self.refuse(f"double y, z = *x; {loop} *x = z;", "another order")

    def test_other_calls_on_floating_numbers(self) -> None:
        for call in [
            "MPI_Alltoall(x, 1, MPI_DOUBLE, x + 4, 1, MPI_DOUBLE, comm)",
            "MPI_Ssend(x, 1, MPI_DOUBLE, 0, 0, comm)",
            "MPI_Ssend(fixed, 1, MPI_DOUBLE, 0, 0, comm)",
            "MPI_Sendrecv_replace(x, 1, MPI_DOUBLE, 0, 0, 0, 0, comm, MPI_STATUS_IGNORE)",
            "MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_DOUBLE, MPI_PROD, comm)",
            "MPI_Send(x, 8, MPI_BYTE, 0, 0, comm)",
            "MPI_Bcast(x, 2, MPI_FLOAT, 0, comm)",
            "MPI_Recv(k, 1, MPI_DOUBLE, 0, 0, comm, MPI_STATUS_IGNORE)",
        ]:
            self.refuse(f"{call};", f"cannot differentiate this call of '{call.split('(')[0]}'")

    def test_derived_datatype(self) -> None:
        self.refuse(
            "MPI_Datatype t; MPI_Type_vector(2, 1, 2, MPI_DOUBLE, &t); MPI_Type_commit(&t); "
            "MPI_Send(x, 1, t, 0, 0, comm);",
            "this call of 'MPI_Send'",
        )

    def test_numbers_packed_as_bytes(self) -> None:
        self.refuse(
            "char b[8]; __builtin_memcpy(b, x, 8); MPI_Send(b, 8, MPI_BYTE, 0, 0, comm);",
            "this call of 'MPI_Send'",
        )

    def test_other_ways_to_complete_a_request(self) -> None:
        start = "MPI_Request r; MPI_Irecv(x, 1, MPI_DOUBLE, 0, 0, comm, &r); "
        self.refuse(start + "MPI_Test(&r, k, MPI_STATUS_IGNORE);", "'MPI_Test'")
        self.refuse(start + "MPI_Waitany(1, &r, k, MPI_STATUS_IGNORE);", "'MPI_Waitany'")
        self.refuse(start + "MPI_Request_free(&r);", "'MPI_Request_free'")

    def test_freeing_a_communicator(self) -> None:
        self.refuse("MPI_Bcast(x, 1, MPI_DOUBLE, 0, comm); MPI_Comm_free(&comm);", "still needs")

    def test_receiving_into_an_unlisted_parameter(self) -> None:
        self.refuse(
            "MPI_Bcast(fixed, 1, MPI_DOUBLE, 0, comm); x[0] *= fixed[0];", "'fixed', which is not"
        )

    def test_unseen_function_with_a_communicator(self) -> None:
        self.refuse(
            "double got; fetch(&got, comm); x[0] *= got;",
            "'fetch': it has no visible body",
            before="void fetch(double*, MPI_Comm);",
        )

    def test_unseen_function_beside_a_message(self) -> None:
        self.refuse(
            "MPI_Send(x, 1, MPI_DOUBLE, 0, 0, comm); x[0] *= fetch();",
            "'fetch': it has no visible body",
            before="double fetch();",
        )

    def test_jacobian(self) -> None:
        self.refuse("MPI_Bcast(x, 2, MPI_DOUBLE, 0, comm);", "across ranks", annotation=JACOBIAN)

    def test_integers_pass_through(self) -> None:
        output = self.differentiate(
            "MPI_Request r; MPI_Irecv(k, 1, MPI_INT, 0, 0, comm, &r); MPI_Barrier(comm); "
            "MPI_Alltoall(k + 4, 1, MPI_INT, k + 8, 1, MPI_INT, comm); "
            "MPI_Waitany(1, &r, k + 1, MPI_STATUS_IGNORE); x[0] *= k[0] * MPI_Wtime();"
        )
        self.assertIn("MPI_Irecv(", output)
        self.assertNotIn("adjoin::mpi", output)

    def test_inactive_function_passes_through(self) -> None:
        output = self.differentiate(
            "share(fixed, comm); x[0] *= fixed[0];",
            before="void share(double* p, MPI_Comm c) { MPI_Bcast(p, 1, MPI_DOUBLE, 0, c); "
            "MPI_Scan(MPI_IN_PLACE, p, 1, MPI_DOUBLE, MPI_SUM, c); } ADJOIN_INACTIVE(share)",
        )
        self.assertNotIn("adjoin::mpi", output)
