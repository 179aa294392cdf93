package dev.skep.sql.compat;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.ApiVersionsResponse;
import org.apache.kafka.common.requests.DescribeConfigsRequest;
import org.apache.kafka.common.requests.ListOffsetsRequest;
import org.apache.kafka.common.requests.MetadataRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ResponseHeader;

/** Answers what planning asks of Kafka. The cluster's id is fixed, and each topic has one partition with the offsets 3 to 8. */
final class FakeBroker implements AutoCloseable {
    private static final List<String> TOPICS = List.of("orders", "payments");
    private static final List<ApiKeys> APIS =
            List.of(ApiKeys.API_VERSIONS, ApiKeys.METADATA, ApiKeys.LIST_OFFSETS, ApiKeys.DESCRIBE_CONFIGS);

    private final ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    FakeBroker() throws IOException {
        threads.execute(() -> {
            try {
                while (true) {
                    Socket client = socket.accept();
                    threads.execute(() -> serve(client));
                }
            } catch (IOException closed) {
                threads.shutdown();
            }
        });
    }

    String address() {
        return socket.getInetAddress().getHostAddress() + ":" + socket.getLocalPort();
    }

    private void serve(Socket client) {
        try (client) {
            client.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(client.getInputStream());
            DataOutputStream out = new DataOutputStream(client.getOutputStream());
            while (true) {
                ByteBuffer bytes = ByteBuffer.wrap(in.readNBytes(in.readInt()));
                RequestHeader header = RequestHeader.parse(bytes);
                ResponseHeader reply = header.toResponseHeader();
                AbstractRequest request = AbstractRequest.parseRequest(
                                header.apiKey(), header.apiVersion(), new ByteBufferAccessor(bytes))
                        .request;
                ByteBuffer answer = RequestUtils.serialize(
                        reply.data(), reply.headerVersion(), answer(request), header.apiVersion());
                out.writeInt(answer.remaining());
                out.write(answer.array(), answer.arrayOffset(), answer.remaining());
            }
        } catch (IOException disconnected) {
            // The client has had its answers.
        }
    }

    private ApiMessage answer(AbstractRequest request) {
        if (request instanceof MetadataRequest asked) {
            return metadata(asked.isAllTopics() ? TOPICS : asked.topics());
        }
        if (request instanceof ListOffsetsRequest asked) {
            return new ListOffsetsResponseData()
                    .setTopics(asked.topics().stream()
                            .map(topic -> new ListOffsetsResponseData.ListOffsetsTopicResponse()
                                    .setName(topic.name())
                                    .setPartitions(List.of(new ListOffsetsResponseData.ListOffsetsPartitionResponse()
                                            .setOffset(offsetAt(
                                                    topic.partitions().get(0).timestamp())))))
                            .toList());
        }
        if (request instanceof DescribeConfigsRequest asked) {
            return new DescribeConfigsResponseData()
                    .setResults(asked.data().resources().stream()
                            .map(topic -> new DescribeConfigsResponseData.DescribeConfigsResult()
                                    .setResourceType(topic.resourceType())
                                    .setResourceName(topic.resourceName()))
                            .toList());
        }
        ApiVersionsResponseData versions = new ApiVersionsResponseData();
        APIS.forEach(api -> versions.apiKeys().add(ApiVersionsResponse.toApiVersion(api)));
        return versions;
    }

    /** No record is as late as any time that is asked for. */
    private static long offsetAt(long time) {
        return time == ListOffsetsRequest.EARLIEST_TIMESTAMP ? 3 : time == ListOffsetsRequest.LATEST_TIMESTAMP ? 8 : -1;
    }

    private MetadataResponseData metadata(List<String> topics) {
        MetadataResponseData cluster =
                new MetadataResponseData().setClusterId("test-cluster").setControllerId(0);
        cluster.brokers()
                .add(new MetadataResponseData.MetadataResponseBroker()
                        .setHost(socket.getInetAddress().getHostAddress())
                        .setPort(socket.getLocalPort()));
        topics.forEach(topic -> cluster.topics()
                .add(new MetadataResponseData.MetadataResponseTopic()
                        .setName(topic)
                        .setTopicId(new Uuid(1, 100L + TOPICS.indexOf(topic)))
                        .setPartitions(List.of(new MetadataResponseData.MetadataResponsePartition()
                                .setReplicaNodes(List.of(0))
                                .setIsrNodes(List.of(0))))));
        return cluster;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
