# docker build -t atomunc .
# docker build -t atomunc:cuda --target cuda .
FROM python:3.11-slim-bookworm AS python

FROM python AS build-cpu
WORKDIR /src
COPY . .
RUN python -m venv /opt/atomunc \
    && /opt/atomunc/bin/pip install --no-cache-dir --constraint constraints.txt .

# torch's wheels carry the CUDA libraries, so this image needs only the host's driver.
FROM build-cpu AS build-cuda
RUN /opt/atomunc/bin/pip install --no-cache-dir --constraint constraints.txt ".[gpu]"

FROM python AS runtime
RUN useradd --uid 10001 --no-create-home --home-dir /tmp atomunc \
    && install --directory --owner atomunc /models
ENV PATH=/opt/atomunc/bin:$PATH \
    ATOMUNC_HOST=0.0.0.0 \
    ATOMUNC_PORT=8000 \
    ATOMUNC_STORE=/models
# By number, so that Kubernetes can tell that it is not root.
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['ATOMUNC_PORT'])); c.request('GET', '/health/ready'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["atomunc"]
CMD ["serve"]

FROM runtime AS cuda
COPY --from=build-cuda /opt/atomunc /opt/atomunc
ENV ATOMUNC_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility

# Last, so that it is the default target.
FROM runtime AS cpu
COPY --from=build-cpu /opt/atomunc /opt/atomunc
