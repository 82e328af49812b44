/* distscan's C interface. Link with `pkg-config --cflags --libs distscan`. */
#ifndef DISTSCAN_DISTSCAN_H
#define DISTSCAN_DISTSCAN_H

#include <mpi.h>
#include <stdint.h>

#include "distscan/config.h"
#include "distscan/detail/export.hpp"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  DISTSCAN_SUCCESS = 0,
  DISTSCAN_ERR_INVALID_ARGUMENT = 1, /* a bad buffer, count or communicator */
  DISTSCAN_ERR_UNSUPPORTED = 2,      /* a pairing of types and operator that has no meaning */
  DISTSCAN_ERR_RESULT_OVERFLOW = 3,  /* an integer result does not fit out_type */
  DISTSCAN_ERR_INPUT_OVERFLOW = 4,   /* an input does not fit out_type */
  DISTSCAN_ERR_INIT_OVERFLOW = 5,    /* init does not fit out_type; only Fortran can reach this */
  DISTSCAN_ERR_EXCEPTION = 6,        /* out of memory */
  DISTSCAN_ERR_MPI = 7               /* an MPI call failed */
};

/* These four are collective, and return the same code on every rank.
 *
 * `in` may be MPI_IN_PLACE. `init` and `total` have `out_type`, and may be NULL; only rank 0's
 * `init` counts. MPI_SUM on floats is correctly rounded, and integer overflow is an error.
 * MPI_MAXLOC, MPI_MINLOC and operators from MPI_Op_create need `in_type == out_type`. They have no
 * identity, so without `init` they leave the array's first exclusive result untouched. */

/* out[i] = init op in[0] op ... op in[i], over the blocks of all ranks in rank order. */
DISTSCAN_EXPORT int distscan_inclusive_scan(const void* in, MPI_Datatype in_type, void* out,
                                            MPI_Datatype out_type, int64_t count, MPI_Op op,
                                            const void* init, void* total, MPI_Comm comm);

/* The same, but out[i] stops before in[i]. */
DISTSCAN_EXPORT int distscan_exclusive_scan(const void* in, MPI_Datatype in_type, void* out,
                                            MPI_Datatype out_type, int64_t count, MPI_Op op,
                                            const void* init, void* total, MPI_Comm comm);

/* An exclusive scan into count + 1 entries. The last equals the next rank's first, bit for bit. */
DISTSCAN_EXPORT int distscan_offsets(const void* in, MPI_Datatype in_type, void* out,
                                     MPI_Datatype out_type, int64_t count, MPI_Op op,
                                     const void* init, void* total, MPI_Comm comm);

/* An exclusive scan across the ranks for each index: MPI_Exscan and MPI_Allreduce in one. `count`
 * is the same on all ranks, and `init` and `total` hold `count` elements too. */
DISTSCAN_EXPORT int distscan_prefix(const void* in, MPI_Datatype in_type, void* out,
                                    MPI_Datatype out_type, int64_t count, MPI_Op op,
                                    const void* init, void* total, MPI_Comm comm);

/* The message of this thread's last failed call, or "". It lasts until the next one fails. */
DISTSCAN_EXPORT const char* distscan_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
