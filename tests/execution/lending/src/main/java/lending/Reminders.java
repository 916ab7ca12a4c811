package lending;

import org.mapstruct.Mapper;
import org.mapstruct.Mapping;
import org.mapstruct.Named;

@Mapper(componentModel = "spring")
public interface Reminders {
    int FREE_DAYS = 14;

    @Mapping(source = "days", target = "daysLate", qualifiedByName = "late")
    Reminder about(Loan loan);

    @Named("late")
    default int late(int days) {
        return days - FREE_DAYS;
    }
}
