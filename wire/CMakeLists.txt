yh_library(wire
  SOURCES *.c rpc/*.c
  PROTOS proto/bcast.proto proto/binding.proto proto/cluster.proto proto/control.proto
         proto/admin.proto proto/credential.proto
         proto/ending.proto proto/script.proto
         proto/diagnosis.proto proto/vitals.proto proto/job.proto proto/manage.proto
         proto/order.proto proto/shape.proto proto/step.proto proto/tree.proto proto/tuning.proto
         proto/usage.proto proto/view.proto
  USES base ${PROTOBUF_C_LIBRARY} ${SODIUM_LIBRARY} ${MUNGE_LIBRARY})
