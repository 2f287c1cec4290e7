"""Running a screening programme: the worklist, the alarms and the missed cancers."""
