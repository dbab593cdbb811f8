FROM debian:12-slim AS build
WORKDIR /src
COPY scripts/build-packages.txt scripts/
RUN apt-get update \
    && xargs -a scripts/build-packages.txt apt-get install -y --no-install-recommends
COPY . .
RUN cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF \
    && cmake --build build --target gpugate --parallel "$(nproc)" \
    && scripts/gather-image.sh build/gpugate /image

FROM scratch
COPY --from=build /image /
ENV PATH=/usr/local/bin
USER 65532:65532
EXPOSE 8443 8080
ENTRYPOINT ["/usr/local/bin/gpugate"]
CMD ["serve"]
