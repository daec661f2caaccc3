"""Work on many documents at once, in this process, in several or on Dask. Nothing is stored.

texts       strings or records from a caller, as records
pairs       which documents to compare with which
tasks       what each command does with one document
analysis    runs a task on a stream of documents, batch by batch
spreading   hands any work to a pool, and gives the results in order
pool        what a pool of workers is: `local_pool` on this machine, `dask_pool` on a cluster
"""
