"""The job store, and how a job's steps get from it to the workers.

A job is a plan step, then shards, then a finish step. The store is the truth, and a message only
names a step. So a message may be lost or come twice: the relay sends it again, and a step that is
done is not run again.
"""
