package dev.tessera.coordinator.flink;

import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.io.network.netty.InboundChannelHandlerFactory;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.SimpleChannelInboundHandler;

/**
 * Hangs up on the embedded cluster's REST port. Flink always opens it and asks for no credentials, so any user of the
 * machine could otherwise run code in the server. Flink finds this class as a service.
 */
public final class ClosedRestPort implements InboundChannelHandlerFactory {
    static final ConfigOption<Boolean> CLOSED =
            ConfigOptions.key("tessera.rest.closed").booleanType().defaultValue(false);

    @Override
    public int priority() {
        return Integer.MAX_VALUE;
    }

    @Override
    public Optional<ChannelHandler> createHandler(Configuration configuration, Map<String, String> responseHeaders) {
        return configuration.get(CLOSED) ? Optional.of(new HangUp()) : Optional.empty();
    }

    private static final class HangUp extends SimpleChannelInboundHandler<Object> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, Object message) {
            var unused = context.close();
        }
    }
}
