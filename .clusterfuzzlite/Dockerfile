FROM gcr.io/oss-fuzz-base/base-builder
RUN apt-get update && apt-get install -y --no-install-recommends \
    libcurl4-openssl-dev libjansson-dev liblz4-dev ninja-build
COPY . $SRC/riffle
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/riffle
