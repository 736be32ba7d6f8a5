# Serves every image that is one static binary. An entrypoint cannot take a build argument, so
# test/cluster/image.sh fills in the name.
FROM scratch
COPY @NAME@ /@NAME@
USER 65532:65532
ENTRYPOINT ["/@NAME@"]
