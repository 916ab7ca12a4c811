package lending;

import org.springframework.stereotype.Component;

@Component
public final class Rates {
    public int centsADay() {
        return 20;
    }
}
