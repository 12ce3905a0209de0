FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04@sha256:76e5325862a2b138737e3348537550f05ee6518470d5190bcb7501cf210d6fc0
RUN apt-get update && apt-get install -y --no-install-recommends \
    libcurl4-openssl-dev libjansson-dev liblz4-dev ninja-build
COPY . $SRC/riffle
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/riffle
