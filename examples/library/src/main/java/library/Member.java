package library;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;

/** Someone who borrows books. */
public class Member {
    private final Map<Book, LocalDate> due = new HashMap<>();

    public void borrow(Book book, LocalDate today) {
        due.put(book, today.plusWeeks(3));
    }

    public void giveBack(Book book) {
        due.remove(book);
    }

    public String statement(LateFees fees, LocalDate today) {
        int[] days = due.values().stream().mapToInt(day -> (int) Math.max(0, ChronoUnit.DAYS.between(day, today))).toArray();
        return due.size() + " loans, " + fees.total(days) + " cents owed";
    }
}
