"""The inputs of the tool's benchmark, the peers' way to scan them, and a check of the results.

    peers.py make TYPE[:SHAPE|:gzip]|prices|table:COLUMNS,GROUPS COUNT FILE
    peers.py scan INPUT OUTPUT [the tool's options]
    peers.py check FILE FILE

Libraries are imported where they are used, so that no peer is timed loading another's.
"""

import sys
from typing import Any


def is_text(path: str) -> bool:
    return path.endswith((".txt", ".csv"))


def load(path: str) -> Any:
    if is_text(path):
        import polars as pl
        return pl.read_csv(path, has_header=path.endswith(".csv"))[:, -1].to_numpy()
    if path.endswith(".h5"):
        import h5py
        with h5py.File(path) as file:
            return file["data"][...]
    import numpy as np
    return np.load(path) if path.endswith(".npy") else np.fromfile(path)


def save(path: str, values: Any, compression: str | None = None) -> None:
    if is_text(path):
        import polars as pl
        pl.DataFrame(values).write_csv(path, include_header=path.endswith(".csv"))
    elif path.endswith(".h5"):
        import h5py
        with h5py.File(path, "w") as file:
            file.create_dataset("data", data=values, compression=compression)
    elif path.endswith(".npy"):
        import numpy as np
        np.save(path, values)
    else:
        values.tofile(path)


def make(data: str, count: int, path: str) -> None:
    import numpy as np
    random = np.random.default_rng(1)
    kind, _, detail = data.partition(":")
    values: Any
    if kind == "table":
        import polars as pl
        columns, groups = map(int, detail.split(","))
        values = {"key": "k" + pl.Series(random.integers(groups, size=count)).cast(str),
                  "value": random.integers(10_000, size=count)}
        words = pl.Series(["north", "south-east", "Smith, J.", "2024-05-17"])
        for column in range(2, columns):
            values[f"c{column}"] = (random.integers(100_000, size=count) / 100 if column % 3
                                    else words.gather(random.integers(4, size=count)))
    elif kind == "prices":
        values = random.integers(100_000, size=count) / 100
    elif kind.startswith("int"):
        values = random.integers(10_000, size=count, dtype=np.dtype(kind))
    else:
        values = random.random(count, dtype=np.dtype(kind))
    if kind != "table" and "," in detail:
        values = values.reshape([int(length) for length in detail.split(",")])
    save(path, values, "gzip" if detail == "gzip" else None)


def scan(source: str, target: str, options: list[str]) -> None:
    if is_text(source):
        import polars as pl
        if source.endswith(".csv"):
            # The other columns stay text, which is faster and keeps them as they are.
            sums = pl.col("value").cum_sum().alias("value_cumsum")
            table = pl.read_csv(source, infer_schema=False, schema_overrides={"value": pl.Int64})
            table.with_columns(sums.over("key") if "--by" in options else sums).write_csv(target)
        else:
            save(target, pl.read_csv(source, has_header=False).to_series().cum_sum())
        return
    import numpy as np
    values = load(source)
    if "--reverse" in options:
        results = np.empty_like(values)
        np.cumsum(values[::-1], out=results[::-1])
    elif "max" in options:
        results = np.maximum.accumulate(values)
    else:
        results = np.cumsum(values, axis=int(options[1]) if "--axis" in options else None)
    save(target, results)


def check(ours_path: str, peer_path: str) -> None:
    import numpy as np
    ours, peer = load(ours_path), load(peer_path)
    if ours.dtype == np.float32:  # the peer's sum stalls, so judge by a wider one
        peer = np.cumsum(load("in.npy"), dtype=np.float64)
    tolerance = {"float32": 1e-7, "float64": 1e-10}.get(ours.dtype.name, 0)
    if ours.shape != peer.shape or not np.all(np.abs(ours - peer) <= tolerance * np.abs(peer)):
        sys.exit(f"{ours_path} and {peer_path} differ")


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    if command == "make":
        make(arguments[0], int(arguments[1]), arguments[2])
    elif command == "scan":
        scan(arguments[0], arguments[1], arguments[2:])
    else:
        check(*arguments)
