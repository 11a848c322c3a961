<?xml version="1.0"?>
<trace-toc>
    <run number="1">
        <info>
            <target>
                <device platform="macOS" model="Mac" name="Example Mac" os-version="26.4"/>
                <process type="launched" return-exit-status="0" name="feed" pid="4711"/>
            </target>
            <summary>
                <start-date>2026-01-01T09:00:00.000+00:00</start-date>
                <duration>1.803214</duration>
                <end-reason>Target app exited</end-reason>
                <instruments-version>16.0 (17E192)</instruments-version>
                <template-name>Time Profiler</template-name>
            </summary>
        </info>
        <processes>
            <process name="feed" pid="4711" path="/Users/dev/feed/build/feed"/>
        </processes>
        <data>
            <table schema="time-profile"/>
            <table schema="time-sample" sample-rate-micro-seconds="1000"/>
        </data>
    </run>
</trace-toc>
