"""The one way to run work in other processes, on this machine or on Dask.

mapping      `parallel_map` hands work to a pool, and gives the results in order
pool         the interface of a pool: `local_pool` on this machine, `dask_pool` on a cluster
supervisor   one worker process, with its limits of time and memory
tuning       settings for processes that run only kbindex
"""
