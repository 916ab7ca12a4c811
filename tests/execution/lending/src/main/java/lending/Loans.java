package lending;

import java.util.List;
import lombok.RequiredArgsConstructor;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

@Repository
@RequiredArgsConstructor
public class Loans {
    private final JdbcClient database;

    public void add(Loan loan) {
        database.sql("insert into loan values (?, ?)").params(loan.title(), loan.days()).update();
    }

    public List<Loan> all() {
        return database.sql("select * from loan").query(Loan.class).list();
    }
}
