FROM python:3.15-slim AS build
WORKDIR /source
RUN python -m venv /opt/guardian
COPY requirements.txt .
RUN /opt/guardian/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/guardian/bin/pip install --no-cache-dir --no-deps .

FROM python:3.15-slim
RUN useradd --uid 1000 --create-home guardian && install --directory --owner guardian --mode 700 /data
COPY --from=build /opt/guardian /opt/guardian
ENV PATH=/opt/guardian/bin:$PATH GUARDIAN_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 1000
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["guardian"]
CMD ["serve", "--host", "0.0.0.0"]
