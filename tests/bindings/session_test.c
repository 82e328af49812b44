/* A program that starts MPI only through a session, and uses MPI 4's large counts if it has them.
 * It exits with 77 where MPI has no sessions. */
#include <distscan/distscan.h>
#include <stdio.h>

#ifdef MPI_SESSION_NULL
static void add_pairs(void* earlier, void* later, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < 2 * *count; ++i) ((int*)later)[i] += ((int*)earlier)[i];
}

static int is_wrong(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  int count = 1;
  int failed = distscan_prefix(MPI_IN_PLACE, MPI_INT, &count, MPI_INT, 1, MPI_SUM, 0, 0, comm);

  struct {
    short value; /* a hole follows */
    int index;
  } best = {1, rank};
  failed |= distscan_inclusive_scan(MPI_IN_PLACE, MPI_SHORT_INT, &best, MPI_SHORT_INT, 1,
                                    MPI_MAXLOC, 0, 0, comm);

  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
#if MPI_VERSION >= 4
  MPI_Type_contiguous_c(2, MPI_INT, &pair);
#else
  MPI_Type_contiguous(2, MPI_INT, &pair);
#endif
  MPI_Type_commit(&pair);
  MPI_Op_create(add_pairs, 1, &op);
  int sums[2] = {1, 2};
  const int status = distscan_inclusive_scan(MPI_IN_PLACE, pair, sums, pair, 1, op, 0, 0, comm);
#ifdef OPEN_MPI
  failed |= status != DISTSCAN_ERR_UNSUPPORTED;
#else
  failed |= status != DISTSCAN_SUCCESS || sums[1] != 2 * (rank + 1);
#endif
  MPI_Op_free(&op);
  MPI_Type_free(&pair);
  if (failed) puts(distscan_last_error());
  return failed || count != rank || best.index != 0;
}

int main(void) {
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "distscan", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  const int wrong = is_wrong(comm);
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
  return wrong;
}
#else
int main(void) { return 77; }
#endif
