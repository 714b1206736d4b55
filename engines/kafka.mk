.PHONY: test-kafka

test-kafka: test-programs
	@scripts/packages install engines
	engines/kafka/broker fetch
	scripts/pytest tests/engines/test_kafka_broker.py
