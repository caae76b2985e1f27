FROM rust:1.95-alpine AS build
RUN apk add --no-cache build-base
WORKDIR /source
COPY . .
RUN cargo build --release --locked

# Alpine brings the root certificates, and the shell that a CI job needs.
FROM alpine:3.23
COPY --from=build /source/target/release/tfaudit /usr/local/bin/
USER nobody
WORKDIR /work
ENTRYPOINT ["tfaudit"]
