package lending;

import java.util.List;
import lombok.RequiredArgsConstructor;
import lombok.SneakyThrows;
import lombok.extern.slf4j.Slf4j;
import org.springframework.stereotype.Service;

@Slf4j
@Service
@RequiredArgsConstructor
public class Fees {
    private final Loans loans;
    private final Rates rates;
    private final Reminders reminders;

    @SneakyThrows
    public int fee(int daysLate) {
        Thread.sleep(0);
        log.debug("{} days late", daysLate);
        return Math.min(daysLate * rates.centsADay(), Integer.getInteger("lending.cap"));
    }

    public List<Reminder> due() {
        return loans.all().stream().filter(loan -> loan.days() > Reminders.FREE_DAYS).map(reminders::about).toList();
    }
}
