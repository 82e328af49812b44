/* distscan's C interface. Link with `pkg-config --cflags --libs distscan`. */
#ifndef DISTSCAN_DISTSCAN_H
#define DISTSCAN_DISTSCAN_H

#include <mpi.h>
#include <stddef.h>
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

/* What a scan keeps from one round to the next. Start it as {NULL}. */
typedef struct distscan_stream { /* NOLINT(modernize-use-using) */
  void* state;
} distscan_stream;

/* Not collective. The stream may then start again. */
DISTSCAN_EXPORT void distscan_stream_free(distscan_stream* stream);

/* Start from DISTSCAN_OPTIONS_INIT, and set what you need. Later versions only add members at the
 * end. All but `inclusive` and `radix` need a predefined operator other than MPI_MAXLOC and
 * MPI_MINLOC. */
typedef struct distscan_options { /* NOLINT(modernize-use-using) */
  size_t size;                    /* of this struct, as the caller was compiled */
  int reverse;                    /* scan from the last element of the last rank */
  int fast;                       /* MPI_SUM wraps integers, and regroups floats */
  int inclusive;                  /* a prefix includes this rank's own values, as MPI_Scan does */
  int radix;                      /* children for each node of the tree, or 0 for the default */

  /* The scan starts again at each nonzero head, or wherever a key differs from the one before. The
   * type chooses the form, so the array of an empty block may be NULL. */
  const void* heads;
  MPI_Datatype head_type;
  const void* keys;
  MPI_Datatype key_type;

  /* If `dimensions` is not 0, each line along `axis` has a scan and a total of its own, and `count`
   * is the product of the extents. Strides count elements, and without them a block is in C order.
   */
  int dimensions;
  int axis;
  const int64_t* extents;
  const int64_t* in_strides;
  const int64_t* out_strides;

  /* The call is one round of this stream, and goes on from the last. */
  distscan_stream* stream;
} distscan_options;

/* clang-format off */
#define DISTSCAN_OPTIONS_INIT \
  {sizeof(distscan_options), 0, 0, 0, 0, NULL, MPI_DATATYPE_NULL, NULL, MPI_DATATYPE_NULL, 0, 0, \
   NULL, NULL, NULL, NULL}
/* clang-format on */

/* The same four with options, which may be NULL. */
DISTSCAN_EXPORT int distscan_inclusive_scan_with(const void* in, MPI_Datatype in_type, void* out,
                                                 MPI_Datatype out_type, int64_t count, MPI_Op op,
                                                 const void* init, void* total, MPI_Comm comm,
                                                 const distscan_options* options);
DISTSCAN_EXPORT int distscan_exclusive_scan_with(const void* in, MPI_Datatype in_type, void* out,
                                                 MPI_Datatype out_type, int64_t count, MPI_Op op,
                                                 const void* init, void* total, MPI_Comm comm,
                                                 const distscan_options* options);
DISTSCAN_EXPORT int distscan_offsets_with(const void* in, MPI_Datatype in_type, void* out,
                                          MPI_Datatype out_type, int64_t count, MPI_Op op,
                                          const void* init, void* total, MPI_Comm comm,
                                          const distscan_options* options);
DISTSCAN_EXPORT int distscan_prefix_with(const void* in, MPI_Datatype in_type, void* out,
                                         MPI_Datatype out_type, int64_t count, MPI_Op op,
                                         const void* init, void* total, MPI_Comm comm,
                                         const distscan_options* options);

/* Only the total of a scan, or with an axis that of each line. */
DISTSCAN_EXPORT int distscan_reduce(const void* in, MPI_Datatype in_type, void* total,
                                    MPI_Datatype total_type, int64_t count, MPI_Op op,
                                    const void* init, MPI_Comm comm,
                                    const distscan_options* options);

/* The message of this thread's last failed call, or "". It lasts until the next one fails. */
DISTSCAN_EXPORT const char* distscan_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
